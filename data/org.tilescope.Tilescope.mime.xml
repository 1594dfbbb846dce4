<?xml version="1.0" encoding="UTF-8"?>
<!-- A workspace or a lesson may hold traces, so their magic comes first. There is no glob for
     *.json: it would claim other programs' files. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tilescope-workspace">
    <comment>Tilescope workspace</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.tilescope.Tilescope"/>
    <glob pattern="*.tilescope"/>
    <magic priority="80">
      <match type="string" offset="0:64" value="&quot;tilescope-workspace&quot;"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-tilescope-lesson">
    <comment>Tilescope lesson</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.tilescope.Tilescope"/>
    <magic priority="80">
      <match type="string" offset="0:64" value="&quot;tilescope-lesson&quot;"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-tilescope-trace">
    <comment>Tilescope trace</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.tilescope.Tilescope"/>
    <magic priority="70">
      <match type="string" offset="0:64" value="&quot;tilescope-trace&quot;"/>
    </magic>
  </mime-type>
</mime-info>

<?xml version="1.0" encoding="UTF-8"?>
<!-- A workspace or a lesson may hold traces, and a trace a launch, so the outer's magic comes first.
     Below a priority of 80, the name .json would win. There is no glob for *.json: it would claim
     other programs' files. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tilescope-workspace">
    <comment>Tilescope workspace</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.tilescope.Tilescope"/>
    <glob pattern="*.tilescope"/>
    <magic priority="90">
      <match type="string" offset="0:64" value="&quot;tilescope-workspace&quot;"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-tilescope-lesson">
    <comment>Tilescope lesson</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.tilescope.Tilescope"/>
    <magic priority="90">
      <match type="string" offset="0:64" value="&quot;tilescope-lesson&quot;"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-tilescope-trace">
    <comment>Tilescope trace</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.tilescope.Tilescope"/>
    <magic priority="85">
      <match type="string" offset="0:64" value="&quot;tilescope-trace&quot;"/>
      <match type="string" offset="0:64" value="&quot;tilescope-kernel-trace&quot;"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-tilescope-launch">
    <comment>Tilescope launch</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.tilescope.Tilescope"/>
    <magic priority="80">
      <match type="string" offset="0:64" value="&quot;tilescope-launch&quot;"/>
    </magic>
  </mime-type>
</mime-info>

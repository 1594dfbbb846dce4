<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/tilescope/Tilescope">
    <file>style.css</file>
    <file>ts-catalog-pane.ui</file>
    <file>ts-expression.ui</file>
    <file>ts-inspector.ui</file>
    <file>ts-instruction-browser.ui</file>
    <file>ts-window.ui</file>
    <file alias="icons/scalable/apps/org.tilescope.Tilescope.svg">org.tilescope.Tilescope.svg</file>
  </gresource>
</gresources>

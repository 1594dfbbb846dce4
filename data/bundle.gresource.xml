<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/tilescope/Tilescope">
    <file>traces/h100-mma-sync-f16.json</file>
    <file>traces/h100-wgmma-bf16-mn-major.json</file>
    <file>traces/h100-wgmma-e4m3-registers.json</file>
    <file>traces/h100-wgmma-f16.json</file>
    <file>traces/h100-wgmma-wrong-swizzle.json</file>
  </gresource>
</gresources>

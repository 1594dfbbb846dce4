<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/tilescope/Tilescope">
    <file>lessons/01-shape-and-stride.json</file>
    <file>lessons/02-nested-modes.json</file>
    <file>lessons/03-pitch-linear.json</file>
    <file>lessons/04-composition.json</file>
    <file>lessons/05-tiling.json</file>
    <file>lessons/06-banks.json</file>
    <file>lessons/07-swizzling.json</file>
    <file>lessons/08-bytes-and-elements.json</file>
    <file>lessons/09-fragments.json</file>
    <file>lessons/10-ldmatrix.json</file>
    <file>lessons/11-tensor-op-multiplicand.json</file>
    <file>lessons/12-tma.json</file>
    <file>lessons/13-descriptors.json</file>
    <file>lessons/14-tensor-memory.json</file>
    <file>lessons/15-cta-pairs.json</file>
    <file>lessons/16-block-scaling.json</file>
    <file>lessons/17-sparsity.json</file>
    <file>lessons/18-blackwell-gemm.json</file>
    <file>traces/h100-mma-sync-f16.json</file>
    <file>traces/h100-wgmma-bf16-mn-major.json</file>
    <file>traces/h100-wgmma-e4m3-registers.json</file>
    <file>traces/h100-wgmma-f16.json</file>
    <file>traces/h100-wgmma-wrong-swizzle.json</file>
  </gresource>
</gresources>

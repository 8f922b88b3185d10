"""A render pass that is described once and begun in every frame. wgpu-py describes one afresh each time."""

import wgpu
from wgpu.backends.wgpu_native import GPURenderPassEncoder, ffi, lib


class RenderPass:
    """It starts transparent or `white`, unless it draws `over` its target. Depth starts infinitely far."""

    def __init__(
        self,
        depth: wgpu.GPUTextureView | None = None,
        multisampled: wgpu.GPUTextureView | None = None,
        over: bool = False,
        white: bool = False,
    ) -> None:
        self._depth, self._multisampled = depth, multisampled
        colour = self._colour = ffi.new("WGPURenderPassColorAttachment *")
        colour.depthSlice = lib.WGPU_DEPTH_SLICE_UNDEFINED
        colour.loadOp = lib.WGPULoadOp_Load if over else lib.WGPULoadOp_Clear
        colour.clearValue = [float(white)] * 4
        colour.storeOp = lib.WGPUStoreOp_Discard if multisampled else lib.WGPUStoreOp_Store
        self._descriptor = ffi.new("WGPURenderPassDescriptor *")
        self._descriptor.colorAttachmentCount, self._descriptor.colorAttachments = 1, colour
        if depth:
            far = self._far = ffi.new("WGPURenderPassDepthStencilAttachment *")
            far.view = depth._internal
            far.depthLoadOp, far.depthStoreOp = lib.WGPULoadOp_Clear, lib.WGPUStoreOp_Discard
            self._descriptor.depthStencilAttachment = far

    def begin(
        self, encoder: wgpu.GPUCommandEncoder, target: wgpu.GPUTextureView
    ) -> wgpu.GPURenderPassEncoder:
        self._colour.view = (self._multisampled or target)._internal
        if self._multisampled:
            self._colour.resolveTarget = target._internal
        begun = lib.wgpuCommandEncoderBeginRenderPass(encoder._internal, self._descriptor)
        return GPURenderPassEncoder("", begun, encoder._device)

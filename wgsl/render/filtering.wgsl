// The samplers. gpu/runtime/kernel.py lets them filter this alias, unlike a plain texture_2d<f32>.
alias FilteredTexture = texture_2d<f32>;

@bind var clamped: sampler;
@bind var tiled: sampler;

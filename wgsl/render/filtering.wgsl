// gpu/runtime/kernel.py binds this alias, unlike a plain texture_2d<f32>, as one that samplers may filter.
alias FilteredTexture = texture_2d<f32>;

@bind var clamped: sampler;
@bind var tiled: sampler;

"""Motion laws, which give the summed steering its meaning. Twins are in wgsl/physics/motion/."""

// Shading a mesh with a metallic-roughness material, under the sun and a sky dome.
#import render/daylight
#import render/filtering

@bind var albedo: texture_2d_array<f32>;

struct Solid {
    @builtin(position) pixel: vec4f,
    @location(0) seen: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec3f,
    @location(3) uv: vec3f,      // the third is the texture's layer
    @location(4) finish: vec2f,  // metallic, roughness
    @location(5) @interpolate(flat) tint: vec4f,  // display light, and how much of the surface it replaces
}

@fragment
fn fragment(solid: Solid) -> @location(0) vec4f {
    let base = solid.colour * textureSample(albedo, tiled, solid.uv.xy, u32(solid.uv.z + 0.5)).rgb;
    let ray = sight_line(select(solid.seen, reflected_in_water(solid.seen), frame().mirrored > 0.0))
        * vec3f(1.0, 1.0, 1.0 - 2.0 * frame().mirrored);
    let outward = solid.normal / max(length(solid.normal), 1e-6);
    let normal = faceForward(outward, ray, outward);
    let sun = sun_direction();
    let facing = saturate(-dot(normal, ray));
    let sunlit = saturate(dot(normal, sun));
    let diffuse = base * (ambient_light() * (1.0 + 0.5 * normal.z) + 0.6 * sun_light() * sunlit);

    // A feather's sheen is a thin film: its hue swings from purple to green as the view grows oblique.
    let sheen = mix(vec3f(0.7, 1.4, 1.0), vec3f(1.2, 0.85, 1.3), facing);
    let pale = smoothstep(0.04, 0.15, base.g);  // speckles have none
    let specular = mix(vec3f(0.03), base * mix(sheen, vec3f(1.0), pale) + 0.01, solid.finish.x);
    let width = max(pow(solid.finish.y, 4.0), 1e-3);
    let halfway = saturate(dot(normal, sun - ray) / max(length(sun - ray), 1e-4));
    let lobe = halfway * halfway * (width - 1.0) + 1.0;
    let highlight = 0.25 * width / (lobe * lobe) * sunlit;  // GGX
    let light = diffuse + specular * (sun_light() * highlight + 2.0 * ambient_light() * (1.0 - solid.finish.y));

    let shown = tone_map(mix(haze_light(ray), light, clearness(solid.seen * 0.5)));
    return vec4f(mix(shown, solid.tint.rgb * (0.8 + 0.2 * facing), solid.tint.a), 1.0);
}

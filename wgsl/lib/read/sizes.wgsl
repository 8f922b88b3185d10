#import header

@bind var<uniform> sizes: Sizes;

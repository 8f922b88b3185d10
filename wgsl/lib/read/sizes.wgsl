// The flock's sizes alone, for drawing too, where counters are not atomic.
#import header
@bind var<uniform> sizes: Sizes;

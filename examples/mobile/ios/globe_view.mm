#import "globe_view.h"

#include "snow_globe.hpp"

#import <QuartzCore/QuartzCore.h>

#include <cmath>

namespace lw = lanewise;

namespace {

lw::Result<void> attach(std::optional<SnowGlobe>& globe, void* layer) {
    if (!globe) globe.emplace(LW_TRY(SnowGlobe::create(LW_TRY(lw::Device::open("webgpu")))));
    return globe->attach(lw::gfx::MetalLayer{layer});
}

}  // namespace

@implementation GlobeView {
    std::optional<SnowGlobe> _globe;
    CADisplayLink* _link;
    UILabel* _problem;
}

+ (Class)layerClass {
    return [CAMetalLayer class];
}

- (instancetype)initWithFrame:(CGRect)frame {
    if ((self = [super initWithFrame:frame])) {
        _problem = [[UILabel alloc] initWithFrame:self.bounds];
        _problem.autoresizingMask = UIViewAutoresizingFlexibleWidth | UIViewAutoresizingFlexibleHeight;
        _problem.numberOfLines = 0;
        _problem.textColor = UIColor.whiteColor;
        [self addSubview:_problem];
        [self addGestureRecognizer:[[UIPanGestureRecognizer alloc] initWithTarget:self action:@selector(drag:)]];
    }
    return self;
}

- (void)start {
    const lw::Result<void> attached = attach(_globe, (__bridge void*)self.layer);
    if (!attached) return [self show:attached.error()];
    _problem.text = nil;
    [_link invalidate];
    _link = [CADisplayLink displayLinkWithTarget:self selector:@selector(frameIsDue:)];
    [_link addToRunLoop:NSRunLoop.mainRunLoop forMode:NSRunLoopCommonModes];
}

- (void)stop {
    [_link invalidate];
    _link = nil;
    if (!_globe) return;
    if (const lw::Result<void> detached = _globe->detach(); !detached) [self show:detached.error()];
}

- (void)frameIsDue:(CADisplayLink*)link {
    const CGFloat scale = self.traitCollection.displayScale;
    const CGSize points = self.bounds.size;
    const lw::Result<bool> shown =
        _globe->draw(std::lround(points.width * scale), std::lround(points.height * scale), link.targetTimestamp);
    if (!shown) [self show:shown.error()];
}

- (void)drag:(UIPanGestureRecognizer*)gesture {
    const CGPoint change = [gesture translationInView:self];
    [gesture setTranslation:CGPointZero inView:self];
    const CGFloat height = self.bounds.size.height;
    if (_globe && height > 0) _globe->turn(change.x / height, change.y / height);
}

- (void)show:(const lw::Error&)error {
    _problem.text = [NSString stringWithUTF8String:error.message().c_str()];
}

@end

#import <UIKit/UIKit.h>

/// Shows a SnowGlobe in its CAMetalLayer, or else what went wrong.
@interface GlobeView : UIView
- (void)start;
/// The display link holds the view until this is called.
- (void)stop;
@end

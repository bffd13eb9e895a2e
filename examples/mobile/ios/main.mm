#import "globe_view.h"

/// Info.plist names it.
@interface GlobeSceneDelegate : UIResponder <UIWindowSceneDelegate>
@property(nonatomic, strong) UIWindow* window;
@end

@implementation GlobeSceneDelegate {
    GlobeView* _view;
}

- (void)scene:(UIScene*)scene
    willConnectToSession:(UISceneSession*)session
                 options:(UISceneConnectionOptions*)options {
    self.window = [[UIWindow alloc] initWithWindowScene:(UIWindowScene*)scene];
    _view = [[GlobeView alloc] initWithFrame:self.window.bounds];
    UIViewController* controller = [[UIViewController alloc] init];
    controller.view = _view;
    self.window.rootViewController = controller;
    [self.window makeKeyAndVisible];
}

- (void)sceneDidBecomeActive:(UIScene*)scene {
    [_view start];
}

- (void)sceneWillResignActive:(UIScene*)scene {
    [_view stop];
}

@end

@interface GlobeAppDelegate : UIResponder <UIApplicationDelegate>
@end

@implementation GlobeAppDelegate
@end

int main(int count, char** arguments) {
    @autoreleasepool {
        return UIApplicationMain(count, arguments, nil, NSStringFromClass([GlobeAppDelegate class]));
    }
}

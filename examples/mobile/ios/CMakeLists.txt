# Builds bin/SnowGlobe.app, unsigned.

set(LANEWISE_BUNDLE_IDENTIFIER org.lanewise.snowglobe CACHE STRING "One that your provisioning profile covers")

# With no OBJCXX language enabled, CMake gives these the C++ compiler and its flags.
add_executable(SnowGlobe MACOSX_BUNDLE globe_view.mm main.mm)
target_compile_options(SnowGlobe PRIVATE -fobjc-arc -Wno-unused-parameter)
target_link_libraries(SnowGlobe PRIVATE snow_globe
    "$<LINK_LIBRARY:FRAMEWORK,CoreGraphics,Foundation,Metal,QuartzCore,UIKit>")
set_target_properties(SnowGlobe PROPERTIES MACOSX_BUNDLE_INFO_PLIST ${CMAKE_CURRENT_SOURCE_DIR}/Info.plist
    MACOSX_BUNDLE_GUI_IDENTIFIER ${LANEWISE_BUNDLE_IDENTIFIER})

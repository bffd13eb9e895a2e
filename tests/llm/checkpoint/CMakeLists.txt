file(GLOB reports CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/info/*.cpp)
lanewise_add_test(checkpoint
    SOURCES damage_test.cpp info_test.cpp random_model_test.cpp settings_test.cpp tiny_models.cpp weights_test.cpp
            ${PROJECT_SOURCE_DIR}/src/cli/info.cpp ${reports}
    LIBRARIES lanewise_checkpoint lanewise_scene)
lanewise_join_sources(checkpoint_test)

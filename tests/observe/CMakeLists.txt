if(TARGET cuconst_observe)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  cuconst_unit_test(observe_tests SOURCES ${sources} LIBRARIES cuconst_observe)
endif()

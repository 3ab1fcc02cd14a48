# Each folder with a main.ts or main.tsx is a page. esbuild bundles it into <folder>.js and
# <folder>.css, and the assembler copies those into the program.
find_program(NPM npm REQUIRED)
set(packages ${CMAKE_CURRENT_SOURCE_DIR}/node_modules)
add_custom_command(OUTPUT ${packages}/.package-lock.json
  COMMAND ${NPM} ci --silent --no-audit --no-fund --ignore-scripts
  DEPENDS package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Installing the packages of web/")
add_custom_target(web_packages DEPENDS ${packages}/.package-lock.json)
set(esbuild ${packages}/.bin/esbuild --bundle --log-level=warning)

file(GLOB entries CONFIGURE_DEPENDS */main.ts */main.tsx)
file(GLOB shared CONFIGURE_DEPENDS shared/*)
set(bundles "")
set(listing "")
foreach(entry ${entries})
  get_filename_component(folder ${entry} DIRECTORY)
  get_filename_component(page ${folder} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*)
  set(bundle ${CMAKE_CURRENT_BINARY_DIR}/${page})
  add_custom_command(OUTPUT ${bundle}.js ${bundle}.css
    COMMAND ${esbuild} ${entry} --minify --target=es2022 --loader:.woff2=dataurl
            --outfile=${bundle}.js
    COMMAND ${CMAKE_COMMAND} -E touch ${bundle}.css
    DEPENDS ${sources} ${shared} tsconfig.json package-lock.json web_packages
    COMMENT "Bundling web/${page}")
  foreach(kind js css)
    list(APPEND bundles ${bundle}.${kind})
    string(APPEND listing "BUNDLE(${page}_${kind}, \"${bundle}.${kind}\")\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT bundles.inc CONTENT "@listing@" @ONLY)

recto_module(recto_web . SOURCES *.cpp)
target_include_directories(recto_web SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(recto_web web_packages)
set_source_files_properties(bundles.cpp PROPERTIES OBJECT_DEPENDS "${bundles}")
# ccache cannot see what .incbin reads.
set_target_properties(recto_web PROPERTIES CXX_COMPILER_LAUNCHER "" UNITY_BUILD OFF)

# Each tests/NAME.test.ts is the test web.NAME, which may drive recto and Chromium.
file(GLOB tests CONFIGURE_DEPENDS tests/*.test.ts)
if(tests)
  add_custom_target(web_tests ALL
    COMMAND ${esbuild} ${tests} --platform=node --external:playwright-core
            --outdir=${CMAKE_CURRENT_BINARY_DIR}/tests --out-extension:.js=.cjs
    DEPENDS web_packages)
endif()
foreach(test ${tests})
  get_filename_component(name ${test} NAME_WE)
  add_test(NAME web.${name} COMMAND node ${CMAKE_CURRENT_BINARY_DIR}/tests/${name}.test.cjs)
  set_tests_properties(web.${name} PROPERTIES TIMEOUT $<IF:$<BOOL:${RECTO_SANITIZE}>,3000,300>
    ENVIRONMENT "NODE_PATH=${packages};RECTO=${PROJECT_BINARY_DIR}/recto;RECTO_CONFIGS=${PROJECT_SOURCE_DIR}/configs")
endforeach()

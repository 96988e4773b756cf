# Writes OUTPUT, a C file that holds each of FILES under the path that serves it.
set(type_.html "text/html; charset=utf-8")
set(type_.css "text/css; charset=utf-8")
set(type_.js "text/javascript; charset=utf-8")
set(type_.svg "image/svg+xml")
# Browsers show this type, and would only save application/yaml.
set(type_.yaml "text/yaml; charset=utf-8")

foreach(file ${FILES})
    cmake_path(GET file FILENAME name)
    cmake_path(GET file EXTENSION LAST_ONLY extension)
    if(name STREQUAL "index.html")
        set(path "/")
    elseif(name STREQUAL "openapi.yaml")
        set(path "/${name}")
    else()
        file(RELATIVE_PATH below_service ${CMAKE_CURRENT_LIST_DIR} ${file})
        set(path "/${below_service}")
    endif()
    string(MAKE_C_IDENTIFIER "file_${path}" array)
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}};\n")
    string(APPEND rows "    {\"${path}\", \"${type_${extension}}\", ${array}, sizeof ${array}},\n")
endforeach()

file(WRITE ${OUTPUT}
     "#include <api/api.h>\n${arrays}const api_file embedded_files[] = {\n${rows}    {0}};\n")

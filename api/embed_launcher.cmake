# Writes OUTPUT, a C file that holds the shell commands which unpack each of FILES into $code.
foreach(file ${FILES})
    cmake_path(GET file FILENAME name)
    file(READ ${file} source)
    string(APPEND commands "    cat >\"$code/launcher/${name}\" <<'END'\n${source}END\n")
endforeach()
string(HEX "${commands}" hex)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE ${OUTPUT} "#include \"endpoints/choice/script_launcher.h\"\n"
                     "const char api_launcher_files[] = {${bytes}0};\n")

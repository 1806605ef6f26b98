# Turns web/ into C arrays: cmake -DOUTPUT=FILE.c -DSTYLE=FILE.css -DMODULES=A.js|B.js -P embed_page.cmake
# The modules come in the order of their imports and share one scope, so their top-level names must differ.
function(as_array name text)
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  file(APPEND "${OUTPUT}" "const char ${name}[] = {${bytes}0};\n")
endfunction()

string(REPLACE "|" ";" modules "${MODULES}")
foreach(module IN LISTS modules)
  file(READ "${module}" text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(APPEND script "${text}")
endforeach()
file(READ "${STYLE}" style)
file(WRITE "${OUTPUT}" "")
as_array(page_style "${style}")
as_array(page_script "${script}")

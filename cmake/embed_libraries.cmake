# Writes OUTPUT, which defines config::bundled_libraries() as FILES, named relative to ROOT.
cmake_minimum_required(VERSION 4.4)
set(entries "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH name ${ROOT} ${file})
  # Escaped byte by byte, since a raw literal would lose carriage returns.
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {\"${name}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"config/library.hpp\"

const tactile::config::LibraryFiles& tactile::config::bundled_libraries() {
  using namespace std::string_view_literals;
  static const LibraryFiles files = {
${entries}  };
  return files;
}
")

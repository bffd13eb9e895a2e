# Sources of third-party libraries, from Debian's archive. Each is unpacked once, into the user's cache folder.

set(LANEWISE_DEBIAN_MIRROR "$ENV{LANEWISE_DEBIAN_MIRROR}" CACHE STRING
    "The address of a Debian mirror, up to pool/; empty for the one that apt uses")
set(LANEWISE_SOURCE_ARCHIVES "$ENV{LANEWISE_SOURCE_ARCHIVES}" CACHE PATH
    "A folder of source archives that were downloaded already")

function(lanewise_debian_mirror result)
    set(mirror "${LANEWISE_DEBIAN_MIRROR}")
    if(NOT mirror)
        execute_process(COMMAND apt-get indextargets --format "$(REPO_URI)" "Label: Debian"
            OUTPUT_VARIABLE mirrors ERROR_QUIET)
        string(REGEX MATCH "https?://[^\n]+" mirror "${mirrors}")
    endif()
    string(REGEX REPLACE "/$" "" mirror "${mirror}")
    set(${result} "${mirror}" PARENT_SCOPE)
endfunction()

# Sets `result` to the archive `pool/main/PATH`: the user's copy if there is one, or else a download in `folder`.
function(lanewise_obtain_archive result path folder)
    cmake_path(GET path FILENAME name)
    if(LANEWISE_SOURCE_ARCHIVES AND EXISTS "${LANEWISE_SOURCE_ARCHIVES}/${name}")
        set(${result} "${LANEWISE_SOURCE_ARCHIVES}/${name}" PARENT_SCOPE)
        return()
    endif()
    string(CONCAT advice "Set LANEWISE_DEBIAN_MIRROR to the address of a Debian mirror that has pool/main/${path}, "
        "or put that file in a folder and set LANEWISE_SOURCE_ARCHIVES to it.")
    lanewise_debian_mirror(mirror)
    if(NOT mirror)
        message(FATAL_ERROR "This build needs ${name}, and apt names no Debian mirror here. ${advice}")
    endif()
    message(NOTICE "Downloading ${name}")
    file(DOWNLOAD "${mirror}/pool/main/${path}" "${folder}/${name}" INACTIVITY_TIMEOUT 60 STATUS status)
    list(POP_FRONT status code)
    if(NOT code EQUAL 0)
        message(FATAL_ERROR "Cannot download ${name} from ${mirror}: ${status}. ${advice}")
    endif()
    set(${result} "${folder}/${name}" PARENT_SCOPE)
endfunction()

# lanewise_debian_source(RESULT PATH SHA256 [patterns...]) sets RESULT to the top folder of the archive
# `pool/main/PATH`. With patterns, only the files that match are unpacked.
function(lanewise_debian_source result path sha256)
    set(cache "$ENV{XDG_CACHE_HOME}")
    if(NOT cache)
        set(cache "$ENV{HOME}/.cache")
    endif()
    string(REGEX MATCH "([^/_]+)_" name "${path}")
    string(SHA256 key "${sha256};${ARGN}")
    string(SUBSTRING ${key} 0 12 key)
    set(folder "${cache}/lanewise/sources/${CMAKE_MATCH_1}-${key}")
    set(${result} "${folder}" PARENT_SCOPE)

    file(LOCK "${folder}.lock" GUARD FUNCTION)
    if(EXISTS "${folder}")
        return()
    endif()
    set(partial "${folder}.partial")
    file(REMOVE_RECURSE "${partial}")
    lanewise_obtain_archive(archive ${path} "${partial}")
    file(SHA256 "${archive}" found)
    if(NOT found STREQUAL sha256)
        message(FATAL_ERROR "${archive} has the SHA-256 ${found}, and should have ${sha256}.")
    endif()
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${partial}/unpacked" PATTERNS ${ARGN})
    file(GLOB top "${partial}/unpacked/*")
    file(RENAME "${top}" "${folder}")
    file(REMOVE_RECURSE "${partial}")
endfunction()

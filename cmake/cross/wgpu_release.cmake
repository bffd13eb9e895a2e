# Unpacks wgpu-native for LANEWISE_WGPU_PLATFORM from its makers' release, where no package has it. Sets
# LANEWISE_WGPU_ARCHIVE to its static library, and LANEWISE_WGPU_INCLUDE.

set(LANEWISE_WGPU_ZIP "$ENV{LANEWISE_WGPU_ZIP}" CACHE FILEPATH "wgpu-native's release archive; empty to download it")
set(LANEWISE_WGPU_SHA256 "$ENV{LANEWISE_WGPU_SHA256}" CACHE STRING "That archive's checksum; empty for the pinned one")
set(LANEWISE_WGPU_RELEASE https://github.com/gfx-rs/wgpu-native/releases/download/v27.0.4.0 CACHE STRING
    "The address of the folder that has the archive")

function(lanewise_unpack_wgpu platform)
    # docs/mobile.md says where these are from.
    set(pinned_android-aarch64 80a93ecfcb14d07f6cadb8bc9bdcf78974f3668b27a89f52a1b006cd14e985a0)
    set(pinned_ios-aarch64 d7adb36b2ca7aa22c40bcf9ac96f1222353533040027db4f95288cdb590c06be)

    set(name wgpu-${platform}-release.zip)
    set(address ${LANEWISE_WGPU_RELEASE}/${name})
    set(folder ${CMAKE_BINARY_DIR}/wgpu-native)
    string(TOLOWER "${LANEWISE_WGPU_SHA256}" expected)
    if(NOT expected)
        set(expected "${pinned_${platform}}")
    endif()

    set(zip "${LANEWISE_WGPU_ZIP}")
    if(zip AND NOT EXISTS "${zip}")
        message(FATAL_ERROR "LANEWISE_WGPU_ZIP is '${zip}', which does not exist. It should be ${address}")
    elseif(NOT zip AND NOT expected)
        message(FATAL_ERROR "No checksum is on record for ${address}\n"
            "Set LANEWISE_WGPU_SHA256 to the one on the release's page, or LANEWISE_WGPU_ZIP to a copy that you trust.")
    elseif(NOT zip)
        set(zip ${folder}/${name})
        set(found "")
        if(EXISTS ${zip})
            file(SHA256 ${zip} found)
        endif()
        if(NOT found STREQUAL expected)
            message(NOTICE "Downloading ${name}")
            file(DOWNLOAD ${address} ${zip} TLS_VERIFY ON INACTIVITY_TIMEOUT 60 STATUS status)
            list(POP_FRONT status code)
            if(NOT code EQUAL 0)
                message(FATAL_ERROR "Cannot download ${address}: ${status}\nSet LANEWISE_WGPU_ZIP to a copy of it.")
            endif()
        endif()
    endif()

    file(SHA256 "${zip}" found)
    if(expected AND NOT found STREQUAL expected)
        message(FATAL_ERROR "${zip} has the SHA-256 ${found}, and should have ${expected}.\n"
            "If the release's page gives the first, set LANEWISE_WGPU_SHA256 to it.")
    endif()
    string(SUBSTRING ${found} 0 12 key)
    set(unpacked ${folder}/${key})
    if(NOT EXISTS ${unpacked})
        file(ARCHIVE_EXTRACT INPUT "${zip}" DESTINATION ${unpacked}.partial TOUCH)
        foreach(file lib/libwgpu_native.a include/webgpu/wgpu.h)
            if(NOT EXISTS ${unpacked}.partial/${file})
                message(FATAL_ERROR "${zip} has no ${file}. It should be ${address}")
            endif()
        endforeach()
        file(RENAME ${unpacked}.partial ${unpacked})
    endif()
    set(LANEWISE_WGPU_ARCHIVE ${unpacked}/lib/libwgpu_native.a CACHE FILEPATH "" FORCE)
    set(LANEWISE_WGPU_INCLUDE ${unpacked}/include/webgpu CACHE PATH "" FORCE)
endfunction()

lanewise_unpack_wgpu(${LANEWISE_WGPU_PLATFORM})

# shellcheck shell=bash
# What the Android suite needs beyond Debian 12's packages. Each is kept under $builds.
builds=$PWD/build-android

# suite_apt SUITE ARG...: apt-get on another Debian release, which installs nothing.
suite_apt() {
    local state=$builds/apt-$1 keyring=/usr/share/keyrings/debian-archive-keyring.gpg mirror
    local apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Cache="$state/cache"
        -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts=/dev/null
        -o Dir::State::lists="$state/lists")
    if [[ ! -e $state/updated ]]; then
        install_packages dpkg-dev debian-archive-keyring
        # shellcheck disable=SC2016 # apt's own placeholder
        mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' |
            sed -n 1p)
        mkdir -p "$state/lists/partial" "$state/cache"
        printf "%s [signed-by=$keyring] $mirror $1 main\n" deb deb-src >"$state/sources.list"
        quietly "${apt[@]}" update
        touch "$state/updated"
    fi
    quietly "${apt[@]}" "${@:2}"
}

# once NAME COMMAND...: runs the command in an empty $builds/NAME, unless it has succeeded before.
once() {
    local folder=$builds/$1
    if [[ ! -e $folder.done ]]; then
        echo "Preparing $1" >&2
        rm -rf "$folder"
        mkdir -p "$folder"
        (cd "$folder" && "${@:2}") || fail "could not prepare $1"
        touch "$folder.done"
    fi
}

# Debian 11 is the last release with android.jar.
get_android_jar() {
    suite_apt bullseye download libandroid-23-java &&
        dpkg -x ./*.deb . && cp usr/lib/android-sdk/platforms/android-23/android.jar .
}

get_kotlin() {
    command -v micromamba >/dev/null || fail "Kotlin comes from conda-forge: install micromamba"
    quietly micromamba create -y -p "$PWD/env" -c conda-forge --no-deps kotlin=2.3.20
}

get_curl() {
    suite_apt trixie source mbedtls curl &&
        quietly "$builds/../ports/android/build-curl" mbedtls-*/ curl-*/ host -GNinja
}

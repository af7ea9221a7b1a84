# shellcheck shell=bash
# What the scripts in this directory share. They set $root first.

# A release has the program at its top, and a checkout builds it.
if [[ -e ${root:?}/reins.jar ]]; then
  target=$root stamp=$root/reins.jar
else
  target=$root/cli/target stamp=$root/cli/target/built
fi
user_cache=${REINS_CACHE:-${XDG_CACHE_HOME:-${HOME:-}/.cache}/reins}
# Where bin/prime keeps the start-up caches of a program whose directory it may not write to.
user_start_caches=$user_cache/start$target

die() {
  printf 'reins: %s\n' "$*" >&2
  exit 1
}

is_jdk_25() {
  local key value
  [[ -x $1/bin/javac && -r $1/release ]] || return 1
  while IFS='=' read -r key value; do
    [[ $key == JAVA_VERSION && $value =~ ^\"([0-9]+) ]] && ((BASH_REMATCH[1] >= 25)) && return 0
  done <"$1/release"
  return 1
}

# Sets jdk to the home of a JDK 25 or later.
find_jdk() {
  for jdk in "${JAVA_HOME:-}" /usr/lib/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* "${HOME:-}"/.local/share/mise/installs/java/* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home; do
    is_jdk_25 "$jdk" && return
  done
  jdk=$(readlink -f "$(command -v javac)" 2>/dev/null) && jdk=${jdk%/bin/javac} && is_jdk_25 "$jdk" && return
  die "no JDK 25 was found. Install one (apt install openjdk-25-jdk-headless, brew install openjdk, or Temurin from" \
    "https://adoptium.net) and, if it is in an unusual place, set JAVA_HOME."
}

# Installs the Debian packages of each missing "COMMAND:PACKAGE...": as root at once, otherwise after asking.
# Fails if any is still missing.
ensure_installed() {
  local wanted packages answer missing=() sudo=()
  for wanted; do
    read -r -a packages <<<"${wanted#*:}"
    command -v "${wanted%%:*}" >/dev/null || missing+=("${packages[@]}")
  done
  ((${#missing[@]})) || return 0
  command -v apt-get >/dev/null || return 1
  if ((EUID != 0)); then
    [[ -t 0 ]] && command -v sudo >/dev/null || return 1
    read -r -p "Install ${missing[*]} with sudo apt-get? [y/N] " answer
    [[ $answer == [yY]* ]] || return 1
    sudo=(sudo)
  fi
  echo "Installing ${missing[*]}..." >&2
  "${sudo[@]}" apt-get update -qq >&2 &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_for_tests() {
  local needed=(mvn:maven npm:npm git:git bwrap:bubblewrap kcat:kcat shellcheck:shellcheck "podman:podman netavark aardvark-dns iptables"
    runc:runc mmdebstrap:mmdebstrap socat:socat curl:curl python3:python3 chromium:chromium)
  ensure_installed "${needed[@]}" || die "the tests need these programs: ${needed[*]%%:*}. Install the missing ones."
}

maven() {
  command -v mvn >/dev/null || die "Maven was not found. Install it (apt install maven, or brew install maven)."
  JAVA_HOME=$jdk \
    MAVEN_OPTS="-Djansi.noreset=true -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow ${MAVEN_OPTS:-}" \
    mvn --batch-mode --no-transfer-progress -f "${root:?}/pom.xml" "$@"
}

# Becomes the built program.
exec_reins() {
  local options kind cache extra
  options=(--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow -XX:-UsePerfData "-Dreins.script=$root/bin/reins")
  if [[ ${1:-} == up && " $* " != *" --detach "* ]]; then
    kind=server
    options+=(-XX:+UseSerialGC -Xms256m -Xmn128m -XX:+ExitOnOutOfMemoryError)
    # Kafka's request paths are deep. Inlining less of them gets them compiled sooner, at no cost to the peak rate.
    options+=(-XX:MaxInlineLevel=5 -XX:FreqInlineSize=100 -XX:InlineSmallCode=1000)
  else
    kind=client
    options+=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1)
  fi
  for cache in {"$target","$user_start_caches"}/"$kind.aot"; do
    # A cache bears the time of the build that it was made from.
    [[ -r $cache && ! $cache -nt $stamp && ! $cache -ot $stamp ]] || continue
    # Java passes over a cache that another JDK made. Its machine code is left out, as it may be for another processor.
    options+=("-XX:AOTCache=$cache" "-Xlog:aot*=off" -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching)
    break
  done
  # Java takes the encoding of file names and arguments from the locale, which services often lack.
  export LC_ALL=C.UTF-8
  read -r -a extra <<<"${REINS_JAVA_OPTS:-}"
  exec "$jdk/bin/java" "${options[@]}" ${extra[@]+"${extra[@]}"} -jar "$target/reins.jar" "$@"
}

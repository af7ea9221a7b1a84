# shellcheck shell=sh
# skills SCRATCH TARGET [LABEL ROOT PATH]...: installs each SKILL.md under ROOT/PATH as TARGET/NAME/.
# LABEL is what the request calls that directory. If there is an archive ROOT.tar, ROOT is made from it.
set -eu
export LC_ALL=C
scratch=$1 target=$2
shift 2

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

# Copies a SKILL.md without the BOM and CRs that agents stumble over, and prints the name in its front matter.
normalise() {
  : >"$scratch/SKILL.md"
  copy=$scratch/SKILL.md awk '
    NR == 1 { sub(/^\357\273\277/, "") }
    { sub(/\r$/, ""); print >ENVIRON["copy"] }
    /^---[ \t]*$/ { front = NR == 1 }
    front && sub(/^["\047]?name["\047]?[ \t]*:[ \t]*/, "") {
      if (match($0, /^"[^"]*"|^\047[^\047]*\047/)) $0 = substr($0, 2, RLENGTH - 2)
      else sub(/(^|[ \t]+)(#.*)?$/, "")
      print
      front = 0
    }' <"$1"
}

# install_skill FILE LABEL
install_skill() {
  [ -f "$1" ] || fail "$2 is not a file, or is a link to nothing."
  directory=${1%/*}
  name=$(normalise "$1")
  if [ -z "$name" ]; then
    name=${2%/*} && name=${name##*/} && name=${name%.git}
  fi
  case $name in
    '' | [.-]* | */* | *[[:cntrl:]]*) fail "$2 is named '$name'. A name has no slash and starts with no dot or dash." ;;
  esac
  [ ${#name} -le 128 ] || fail "The name in $2 is longer than 128 bytes."

  if [ -e "$scratch/names/$name" ]; then
    { IFS= read -r earlier && IFS= read -r earlier_label; } <"$scratch/names/$name"
    # shellcheck disable=SC3013 # POSIX has it since 2024.
    [ "$1" -ef "$earlier" ] || fail "$earlier_label and $2 are both named '$name'."
    return
  fi
  printf '%s\n' "$1" "$2" >"$scratch/names/$name"

  rm -rf "${target:?}/$name"
  cp -RP "$directory/." "$target/$name"
  # A skill inside this one loads only under its own name. Links lead to the originals, where they make sense.
  # shellcheck disable=SC2016
  (cd "$target/$name" && chmod -R u+w . && find . \( -name .git -o -name SKILL.md \) -prune -exec rm -rf {} + -o \
    -type l -exec sh -c 'for link; do rm "$link" && ln -s "$0/$link" "$link" || exit; done' "$directory" {} +)
  mv "$scratch/SKILL.md" "$target/$name/SKILL.md"
  printf 'Installed the skill %s from %s\n' "$name" "$2"
}

mkdir -p "$scratch/names" "$target"
while [ $# -gt 0 ]; do
  label=$1 root=$2 pack=$2${3:+/$3}
  shift 3
  if [ -f "$root.tar" ]; then
    mkdir "$root"
    tar -xf "$root.tar" -C "$root"
    rm "$root.tar"
  fi
  [ -d "$pack" ] || fail "$label is not a directory."
  # A loop of links makes find complain, and go on.
  find -L "$pack" -name .git -prune -o -name SKILL.md -print | sort >"$scratch/found"
  [ -s "$scratch/found" ] || fail "$label holds no SKILL.md."
  while IFS= read -r file; do
    install_skill "$file" "$label${file#"$pack"}"
  done <"$scratch/found"
done

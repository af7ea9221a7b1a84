# shellcheck shell=sh
# seal SKILLS_DIRECTORY...: marks a sandbox as fit to be saved, or says why it is not. REINS_SPELLINGS_1, _2... hold
# secrets, one a line. The directories are under HOME.
set -eu
export LC_ALL=C
record=$HOME/.reins/warm

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

[ -e "$record/refs" ] || fail "The setup removed $record."
# The start of the patch is saved too, and skills are installed after it.
for directory; do
  case $(readlink -m "$HOME/$directory")/ in
    "$(pwd -P)"/*) fail "$HOME/$directory leads into the workspace." ;;
  esac
done

spellings=''
take_spellings

print_own() {
  $sudo find "$PWD/" "$HOME/" "$TMPDIR/" -xdev -printf '%p %l\n' -type f -exec cat {} +
}

# The names, the targets of links and the content of all that the setup may have written. With sudo, that is anywhere.
print_files() {
  sudo='' unread=''
  if sudo -n true; then sudo='sudo -n'; fi
  # A file may go as it is read: Daytona keeps the session that started this job in HOME, and then removes it.
  print_own || print_own || unread=true
  $sudo find / -xdev \( -path "$PWD" -o -path "$HOME" -o -path "$TMPDIR" \) -prune -o \
    -cnewer "$record/refs" -printf '%p %l\n' -type f -exec cat {} + || :
  [ -n "$unread" ] || : >"$record/searched"
} 2>/dev/null

if [ -n "$spellings" ]; then
  status=0
  print_files | tr '\0' '\n' | {
    exec 4<&0
    printf '%s\n' "$spellings" | grep -qaF -f - /dev/fd/4
  } || status=$?
  if [ "$status" -eq 0 ]; then
    file=$(printf '%s\n' "$spellings" | grep -rlsF -D skip -f - "$PWD/" "$HOME/" "$TMPDIR/" | head -n 1)
    fail "${file:-A file or its name} holds a secret. Have the setup remove it, or keep the secret in its variable."
  fi
  if [ "$status" -ne 1 ] || [ ! -e "$record/searched" ]; then
    fail "Some files could not be searched for secrets. Have the setup leave them readable."
  fi
fi

# Providers leave the temporary directory out, but a setup may have put there what the agent needs.
if [ -n "$(ls -A "$TMPDIR")" ]; then
  cd "$TMPDIR"
  find . -mindepth 1 ! -type s \( -user "$(id -u)" -o -cnewer "$record/refs" \) -print0 2>/dev/null |
    tar -cf "$record/tmp.tar" --format=posix --null --no-recursion -T - || fail "$TMPDIR could not be saved."
fi
: >"$record/sealed"

# shellcheck shell=sh
# read PATH WITH_BYTES: run as the jobs' user. Prints a line, "@size N" or "@unreadable WHY", and then perhaps the bytes.
if [ ! -e "$1" ]; then
  echo '@unreadable it does not exist'
elif [ ! -f "$1" ]; then
  echo '@unreadable it is not a regular file'
elif [ ! -r "$1" ]; then
  echo "@unreadable the sandbox's user may not read it"
else
  size=$(stat -L -c %s -- "$1") || exit
  echo "@size $size"
  ! "$2" || exec head -c "$size" -- "$1"
fi

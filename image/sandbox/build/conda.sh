#!/bin/sh
# conda.sh NAME [PROGRAM]...: installs the packages of NAME/conda-lock.json in /opt/reins/NAME, and puts these on the PATH.
set -eu
lock=/opt/reins/build/$1/conda-lock.json prefix=/opt/reins/$1
shift
scratch=$(mktemp -d)
[ ! -s /run/secrets/ca ] || export MAMBA_SSL_VERIFY=/run/secrets/ca
export HOME="$scratch" CONDA_PKGS_DIRS="$scratch/packages"
mkdir "$CONDA_PKGS_DIRS"

create() {
  /mnt/bin/micromamba create --yes --quiet --no-rc --root-prefix="$scratch" "$@"
}

jq -r '.["linux-64"][] | "\(.name)=\(.version)=\(.build)"' "$lock" >"$scratch/specs.txt"
create --download-only --no-deps --override-channels --channel="$CONDA_CHANNEL" --prefix="$scratch/unused" --file="$scratch/specs.txt"

# Installing runs a package's scripts, so only archives that have been checked are offered to it.
echo @EXPLICIT >"$scratch/checked.txt"
jq -r '.["linux-64"][] | "\(.name)-\(.version)-\(.build) \(.sha256)"' "$lock" >"$scratch/sums"
while read -r package sum; do
  archive=$(find "$CONDA_PKGS_DIRS" -name "$package.conda" -o -name "$package.tar.bz2")
  if [ "$(sha256sum <"$archive")" != "$sum  -" ]; then
    echo "$package does not have its locked SHA-256. Check the lock, and any mirror or proxy on the way to $CONDA_CHANNEL." >&2
    exit 1
  fi
  echo "file://$archive" >>"$scratch/checked.txt"
done <"$scratch/sums"
create --offline --prefix="$prefix" --file="$scratch/checked.txt"

rm -rf "$scratch" "$prefix/share/man" "$prefix/share/doc" "$prefix"/lib/*.a
chmod -R a+rX,go-w "$prefix"
for program; do
  ln -s "$prefix/bin/$program" /usr/local/bin/
done

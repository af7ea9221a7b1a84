#!/bin/sh
# Installs the harnesses that may be redistributed, each under the name and in the layout that it has in a launcher's
# cache. The name ends in a hash of the locks, by which a launcher knows its own pin.
set -eu
scratch=$(mktemp -d)
[ ! -s /run/secrets/ca ] || export NODE_EXTRA_CA_CERTS=/run/secrets/ca
export HOME="$scratch" TMPDIR="$scratch"
codex=node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex
grok=node_modules/@xai-official/grok-linux-x64/bin/grok.br

# fetch NAME PROGRAM: leaves the shell in the harness's directory.
fetch() {
  cd "/opt/reins/build/$1"
  home=/opt/reins/harnesses/$1-$(find . -name '*-lock.json' | sort -r | xargs cat | sha256sum | cut -c 1-12)
  mkdir -p "$home/bin"
  cp package.json package-lock.json "$home"
  cd "$home"
  npm ci --ignore-scripts --include=optional --no-audit --no-fund --no-update-notifier
  # Native programs are optional dependencies, and npm exits 0 without one that it has refused.
  if [ ! -f "$2" ]; then
    echo "npm did not install $1: the download failed, or does not have its locked checksum." >&2
    exit 1
  fi
}

fetch grok "$grok"
node -e 'fs.writeFileSync("bin/grok", zlib.brotliDecompressSync(fs.readFileSync(process.argv[1])), { mode: 0o755 })' "$grok"
rm "$grok"
ln -s "$PWD/bin/grok" /usr/local/bin/

fetch codex "$codex"
ln -s "$PWD/$codex" /usr/local/bin/

fetch codex-acp "$codex"
printf '#!/bin/sh\nexec /opt/reins/node/bin/node %s "$@"\n' "$PWD/node_modules/@agentclientprotocol/codex-acp/dist/index.js" >bin/codex-acp
chmod 755 bin/codex-acp
ln -s "$PWD/bin/codex-acp" /usr/local/bin/

rm -rf "$scratch"
chmod -R a+rX,go-w /opt/reins/harnesses
# codex-acp brings its own Codex.
hardlink --quiet --ignore-time --minimum-size 1M /opt/reins/harnesses

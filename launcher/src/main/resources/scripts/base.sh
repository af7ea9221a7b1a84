# shellcheck shell=sh
# Prints the commit that clone.sh checked out in the workspace, or "empty" if the repository had none.
exec grep -m 1 -xE '[0-9a-f]{40}|empty' "$HOME/.reins/source"

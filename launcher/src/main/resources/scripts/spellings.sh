# shellcheck shell=sh
# Goes before the scripts that search for secrets.

# Adds the lines of REINS_SPELLINGS_1, _2... to $spellings, and unsets those so that no program inherits them.
take_spellings() {
  number=1
  while eval "part=\${REINS_SPELLINGS_$number:-}" && [ -n "${part?}" ]; do
    spellings=${spellings:+$spellings
}$part
    unset "REINS_SPELLINGS_$number"
    number=$((number + 1))
  done
}

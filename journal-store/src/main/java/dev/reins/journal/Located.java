package dev.reins.journal;

import dev.reins.schemas.Entry;

/** A record of the journal, with its offset in its partition. */
public record Located(long offset, Entry entry) {}

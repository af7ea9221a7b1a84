package dev.reins.projector.simulation;

/** The parts of the protocol that a simulation can leave out, to show that it would notice. */
enum Safeguard {
    /** Readers ignore a record that a higher epoch came before. */
    EPOCH_CHECK,
    /** An owner sees that its epoch is the latest before it acts. */
    CONFIRM,
    /** An owner whose send failed asks for a new epoch. */
    NEW_EPOCH,
    /** Compaction of the assignments leaves alone what a follower is catching up with. */
    COMPACTION_LAG
}

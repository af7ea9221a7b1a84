package dev.reins.cli.snapshot;

/** What a long command says as it goes. */
interface Progress {
    /** Something begins, which lasts until the next does. */
    void step(String name);

    void note(String line);
}

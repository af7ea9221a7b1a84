package dev.reins.harnesses;

/**
 * An npm package fixed by the {@code package.json} and {@code package-lock.json} under {@code pins/NAME/} on the
 * class path.
 *
 * @param executable the program's path inside the installed directory, for this machine's architecture
 */
public record Pin(String name, String executable) {}

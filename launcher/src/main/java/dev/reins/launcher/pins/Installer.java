package dev.reins.launcher.pins;

import dev.reins.harnesses.Pin;
import java.util.List;
import java.util.Locale;

/** The programs that fetch pins. */
public enum Installer {
    NPM("Install Node.js and npm (apt install npm)."),
    MICROMAMBA(
            "Install micromamba: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html has the steps.");

    private final String remedy;

    Installer(String remedy) {
        this.remedy = remedy;
    }

    static List<Installer> neededBy(Pin pin) {
        return pin.form() == Pin.Form.NODE_SCRIPT ? List.of(NPM, MICROMAMBA) : List.of(NPM);
    }

    public String program() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** How to get it. */
    public String remedy() {
        return remedy;
    }
}

package dev.reins.schemas;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the name that someone meant to type. */
public final class Spelling {
    private static final int MAX_TYPED_CHARS = 64;
    private static final int SHORT_WORD_CHARS = 3;

    private Spelling() {}

    /** The nearest name that is a slip or two away or begins as typed, whatever the case and the separators. */
    public static Optional<String> closest(String typed, Collection<String> names) {
        if (typed.length() > MAX_TYPED_CHARS) {
            return Optional.empty();
        }
        String word = bare(typed);
        int allowed = Math.min(2, word.length() / 2);
        return names.stream()
                .sorted()
                .filter(name -> slips(word, bare(name)) <= allowed
                        || (word.length() >= SHORT_WORD_CHARS && bare(name).startsWith(word)))
                .min(Comparator.comparingInt(name -> slips(word, bare(name))));
    }

    private static String bare(String name) {
        return name.replaceAll("[-_ ]", "").toLowerCase(Locale.ROOT);
    }

    /** How many letters must be added, dropped, replaced or swapped with a neighbour. */
    private static int slips(String from, String to) {
        int[][] cost = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int replaced = cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replaced, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[from.length()][to.length()];
    }
}

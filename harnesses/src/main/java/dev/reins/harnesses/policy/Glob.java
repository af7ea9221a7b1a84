package dev.reins.harnesses.policy;

import java.util.List;
import java.util.stream.Collectors;

/** Matches words against a pattern's. {@code ?} is any one character, and {@code *} any run of them, across words. */
final class Glob {
    /** Not a space, so that a quoted sentence stays one word. */
    private static final String GAP = "\uffff";

    private Glob() {}

    /** A last word of {@code *} also matches no word at all. */
    static boolean matches(List<String> pattern, List<String> words) {
        String text = words.stream().map(word -> word.replace(GAP, " ")).collect(Collectors.joining(GAP));
        String glob = String.join(GAP, pattern);
        return matches(glob, text) || (glob.endsWith(GAP + "*") && matches(glob, text + GAP));
    }

    /** Only the latest star is ever retried, so the cost is at most the product of the two lengths. */
    static boolean matches(String glob, String text) {
        int inGlob = 0;
        int afterStar = -1;
        int retry = 0;
        for (int inText = 0; inText < text.length(); ) {
            boolean more = inGlob < glob.length();
            if (more && glob.charAt(inGlob) == '*') {
                afterStar = ++inGlob;
                retry = inText;
            } else if (more && (glob.charAt(inGlob) == '?' || glob.charAt(inGlob) == text.charAt(inText))) {
                inGlob++;
                inText++;
            } else if (afterStar >= 0) {
                inGlob = afterStar;
                inText = ++retry;
            } else {
                return false;
            }
        }
        return glob.substring(inGlob).chars().allMatch(rest -> rest == '*');
    }

    /** The text before the first wildcard. */
    static String prefix(String glob) {
        return glob.split("[*?]", 2)[0];
    }
}

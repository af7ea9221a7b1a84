package dev.reins.harnesses.policy;

import java.util.regex.Pattern;

/**
 * A shell word without its quotes.
 *
 * @param text with {@link #UNKNOWN} in the place of each expansion
 * @param bare its unquoted characters, with {@link #UNKNOWN} in the place of anything else
 */
record Word(String text, String bare) {
    /** No real command holds a NUL. */
    static final char UNKNOWN = '\0';

    static final Word COMPUTED = of(String.valueOf(UNKNOWN));

    private static final Pattern ASSIGNMENT = Pattern.compile("[A-Za-z_]\\w*+(\\[[^\\[\\]]*+])?\\+?=");

    private static final Pattern SUBSCRIPT = Pattern.compile("\\w++\\[");

    static Word of(String quoted) {
        return new Word(quoted, String.valueOf(UNKNOWN));
    }

    /** Whether it is this reserved word, which quotes would make an ordinary one. */
    boolean is(String reserved) {
        return bare.equals(reserved);
    }

    boolean isAssignment() {
        return ASSIGNMENT.matcher(bare).lookingAt();
    }

    /** In a command's first word, bash reads on past blanks and operators to the closing bracket. */
    boolean opensSubscript() {
        return SUBSCRIPT.matcher(bare).lookingAt() && !isAssignment();
    }

    boolean isOption() {
        return text.length() > 1 && text.startsWith("-");
    }

    boolean isComputed() {
        return text.indexOf(UNKNOWN) >= 0 || isWild();
    }

    /** Whether the program's own name is computed, and not just the directory that it is in. */
    boolean hasComputedName() {
        return baseName().indexOf(UNKNOWN) >= 0 || isWild();
    }

    String baseName() {
        return text.substring(text.lastIndexOf('/') + 1);
    }

    /** The name of a program in a system directory; the whole path of any other. */
    String systemName() {
        return text.replaceFirst("^(/usr(/local)?)?/s?bin/(?=[^/]+$)", "");
    }

    Word withUnknown(String placeholder) {
        return new Word(text.replace(placeholder, COMPUTED.text), bare);
    }

    /** Whether a glob or braces may turn it into other words. */
    private boolean isWild() {
        return bare.contains("*") || bare.contains("?") || follows("[", "]") || follows("{", ",") || follows("{", "..");
    }

    private boolean follows(String first, String second) {
        return bare.contains(first) && bare.indexOf(first) < bare.lastIndexOf(second);
    }
}

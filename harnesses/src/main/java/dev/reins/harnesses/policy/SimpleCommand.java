package dev.reins.harnesses.policy;

import java.util.List;

/**
 * A program and its arguments, or assignments alone.
 *
 * @param input what a shell would find on this command's stdin: a here-document, nothing for a file, or else unknown
 */
record SimpleCommand(List<Word> assignments, List<Word> words, CharSequence input) {
    static SimpleCommand of(List<Word> words) {
        return new SimpleCommand(List.of(), words, Word.COMPUTED.text());
    }

    List<Word> arguments() {
        return words.subList(1, words.size());
    }
}

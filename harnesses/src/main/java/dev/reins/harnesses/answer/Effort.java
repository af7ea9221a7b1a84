package dev.reins.harnesses.answer;

import com.networknt.schema.ExecutionContext;
import com.networknt.schema.regex.RegularExpression;
import com.networknt.schema.regex.RegularExpressions;
import java.util.regex.Pattern;

/** Bounds one validation by counting its steps, so that every owner of a run comes to the same verdict. */
final class Effort {
    /** A step is a regular expression's look at one character. */
    private static final long MAX_STEPS = 100_000_000;

    private static final int KEYWORD_STEPS = 50;

    /** Errors are kept, so they cost memory too. */
    private static final int ERROR_STEPS = 1000;

    private static final int MAX_DEPTH = 400;

    private long steps;

    static final class Exhausted extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    ExecutionContext context(ExecutionContext usual) {
        return new ExecutionContext(usual.getExecutionConfig()) {
            @Override
            public void evaluationPathAddLast(String keyword) {
                spend(KEYWORD_STEPS);
                if (getEvaluationSchema().size() > MAX_DEPTH) {
                    throw new Exhausted();
                }
                super.evaluationPathAddLast(keyword);
            }

            @Override
            public void addError(com.networknt.schema.Error error) {
                spend(ERROR_STEPS);
                super.addError(error);
            }
        };
    }

    RegularExpression regex(String source) {
        Pattern pattern = Pattern.compile(
                RegularExpressions.replaceLongformCharacterProperties(RegularExpressions.replaceDollarAnchors(source)));
        return text -> pattern.matcher(new Counted(text)).find();
    }

    private void spend(int more) {
        steps += more;
        if (steps > MAX_STEPS) {
            throw new Exhausted();
        }
    }

    private final class Counted implements CharSequence {
        private final String text;

        Counted(String text) {
            this.text = text;
        }

        @Override
        public char charAt(int index) {
            spend(1);
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}

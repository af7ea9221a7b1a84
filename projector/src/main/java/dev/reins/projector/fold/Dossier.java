package dev.reins.projector.fold;

import dev.reins.journal.Spans;
import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.JournalIndex.Page;
import dev.reins.schemas.JournalIndex.Span;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a run's state that changes seldom.
 *
 * @param story null once its last state is published, after which only the spans matter, for erasing
 * @param openSpan the start of the span that the run's next record may extend
 */
record Dossier(
        @Nullable Story story,
        List<Span> closedSpans,
        @Nullable Checkpoint openSpan,
        List<Page> pages,
        boolean erased) {
    static final Dossier BLANK = new Dossier(Story.BLANK, List.of(), null, List.of(), false);

    Dossier edited(UnaryOperator<Story> edit) {
        return story == null ? this : new Dossier(edit.apply(story), closedSpans, openSpan, pages, erased);
    }

    Dossier closed() {
        return new Dossier(null, closedSpans, openSpan, pages, erased);
    }

    Dossier asErased() {
        return new Dossier(null, closedSpans, openSpan, List.of(), true);
    }

    /** With a new span at {@code start}, the previous one having reached {@code frontier}. */
    Dossier withSpan(Checkpoint frontier, Checkpoint start) {
        return new Dossier(story, index(frontier).spans(), start, pages, erased);
    }

    Dossier withPage(Page page) {
        return new Dossier(
                story,
                Spans.joinedWithin(closedSpans, page),
                openSpan,
                Stream.concat(pages.stream(), Stream.of(page)).toList(),
                erased);
    }

    JournalIndex index(Checkpoint frontier) {
        return new JournalIndex(
                openSpan == null ? closedSpans : Spans.with(closedSpans, new Span(openSpan, frontier.offset())),
                frontier,
                pages);
    }
}

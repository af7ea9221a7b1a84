package dev.reins.sandboxes;

/**
 * A provider's own filter on the hosts that its sandboxes may reach.
 *
 * @param refusal what the filter's answer to a plain HTTP request holds. Other connections are just cut
 * @param advice whole sentences: when the filter applies, and what to do about it
 */
public record EgressFilter(String refusal, String advice) {}

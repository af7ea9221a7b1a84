# A light agent, for hundreds at once: perl emit.pl LINES RATE TAG. Its lines are marked like those of emit.mjs.
# The driver finds it by its tag, and tells it to finish.
use strict;
use Time::HiRes qw(clock_gettime sleep CLOCK_MONOTONIC);

my ($lines, $rate) = @ARGV;
$| = 1;
$SIG{USR1} = sub { exit };
# Agents that start together must not print together.
my $began = clock_gettime(CLOCK_MONOTONIC) + rand(1 / $rate);
for my $n (0 .. $lines - 1) {
  my $wait = $began + $n / $rate - clock_gettime(CLOCK_MONOTONIC);
  sleep($wait) if $wait > 0;
  my $text = join ' ', map { sprintf '%x and so on', rand(2**24) } 1 .. 12;
  printf qq({"type":"item.completed","item":{"id":"item_%d","type":"agent_message","text":"\@\@%d:%d\@\@ %s"}}\n),
    $n, $n, clock_gettime(CLOCK_MONOTONIC) * 1e6, $text;
}

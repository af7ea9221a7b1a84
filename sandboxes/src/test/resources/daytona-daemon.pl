# PID 1 of the Daytona double's containers. It starts processes and reaps them, so that they have the container's
# user, cgroup and seccomp filter. One connection is one process:
#   <- a length line, then NUL-separated: directory, number of variables, the variables, the arguments
#   -> "PID STDIN STDOUT": the last two are descriptors of this process, which the caller opens through /proc
#   <- one byte, once it has
#   -> the exit status, or -1 after a signal
use strict;
use POSIX ();
use Socket;

my ($socket, $signalfd) = @ARGV;
$0 = 'daytona';
$SIG{PIPE} = 'IGNORE';
$SIG{TERM} = sub { exit 0 };
$ENV{HOME} ||= (getpwuid $<)[7];

my $child = POSIX::SigSet->new(POSIX::SIGCHLD);
POSIX::sigprocmask(POSIX::SIG_BLOCK, $child);
my $mask = pack 'Q', 1 << (POSIX::SIGCHLD() - 1);
open my $signals, '<&=', syscall($signalfd + 0, -1, $mask, 8, 0) or die "signalfd: $!";

socket my $server, AF_UNIX, SOCK_STREAM, 0 or die "socket: $!";
bind $server, pack_sockaddr_un("$socket.new") or die "bind: $!";
listen $server, 128;
rename "$socket.new", $socket;

my %callers;

sub spawn {
    accept my $caller, $server or return;
    my $length = <$caller> or return;
    read $caller, my $request, $length;
    my ($directory, $count, @words) = split /\0/, $request, -1;
    pipe my $stdin, my $feed;
    pipe my $drain, my $stdout;
    my $pid = fork // return;
    if (!$pid) {
        setpgrp;
        $SIG{PIPE} = 'DEFAULT';
        POSIX::sigprocmask(POSIX::SIG_UNBLOCK, $child);
        POSIX::dup2(fileno $stdin, 0);
        POSIX::dup2(fileno $stdout, $_) for 1, 2;
        %ENV = (%ENV, map { split /=/, $_, 2 } splice @words, 0, $count);
        exec { $words[0] } @words if $directory eq '' or chdir $directory;
        syswrite $stdout, "fork/exec $words[0]: " . lcfirst $!;
        kill 'KILL', $$;
    }
    $callers{$pid} = $caller;
    syswrite $caller, join(' ', $pid, fileno $feed, fileno $drain) . "\n";
    read $caller, my $opened, 1;
}

sub reap {
    sysread $signals, my $ignored, 4096;
    while ((my $pid = waitpid -1, POSIX::WNOHANG) > 0) {
        my $caller = delete $callers{$pid} or next;
        syswrite $caller, ($? & 127 ? -1 : $? >> 8) . "\n";
    }
}

my $watched = '';
vec($watched, fileno $_, 1) = 1 for $server, $signals;
while (1) {
    select(my $ready = $watched, undef, undef, undef) > 0 or next;
    reap if vec $ready, fileno $signals, 1;
    spawn if vec $ready, fileno $server, 1;
}

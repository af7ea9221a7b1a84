@NullMarked
package dev.reins.cli.snapshot;

import org.jspecify.annotations.NullMarked;

@NullMarked
package dev.reins.cli;

import org.jspecify.annotations.NullMarked;

@NullMarked
package dev.reins.journal;

import org.jspecify.annotations.NullMarked;

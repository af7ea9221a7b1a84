@NullMarked
package dev.reins.artifacts;

import org.jspecify.annotations.NullMarked;

@NullMarked
package dev.reins.projector;

import org.jspecify.annotations.NullMarked;

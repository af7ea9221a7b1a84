@NullMarked
package dev.reins.projector.fold;

import org.jspecify.annotations.NullMarked;

@NullMarked
package dev.reins.projector.scheduler;

import org.jspecify.annotations.NullMarked;

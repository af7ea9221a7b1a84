@NullMarked
package dev.reins.harnesses.events;

import org.jspecify.annotations.NullMarked;

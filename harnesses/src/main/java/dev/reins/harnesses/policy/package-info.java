@NullMarked
package dev.reins.harnesses.policy;

import org.jspecify.annotations.NullMarked;

@NullMarked
package dev.reins.schemas.kafka;

import org.jspecify.annotations.NullMarked;
